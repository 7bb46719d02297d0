"""How long does each product keep?"""
