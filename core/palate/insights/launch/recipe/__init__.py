"""Which recipe would be liked best?"""
