"""How do the products differ in consumers' own words, and from their ideal?"""
