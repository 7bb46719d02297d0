"""Which products win?"""
