"""Which range of products reaches most people?"""
