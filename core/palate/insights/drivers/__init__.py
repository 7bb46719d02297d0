"""What drives liking?"""
