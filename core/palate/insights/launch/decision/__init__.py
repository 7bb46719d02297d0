"""Should we launch, reformulate or test again?"""
