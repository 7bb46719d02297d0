"""What should the next panel taste, and what could it settle?"""
