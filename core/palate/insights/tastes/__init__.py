"""How do tastes differ, and who is in each group?"""
