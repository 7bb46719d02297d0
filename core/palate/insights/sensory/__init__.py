"""How do the products differ, by the trained panel?"""
