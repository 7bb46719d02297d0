"""What do people say of each product, in their own words?"""
