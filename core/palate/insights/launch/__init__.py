"""What should be made?"""
