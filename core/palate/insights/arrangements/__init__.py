"""Which products do people put together, when they sort them or lay them out on a sheet?"""
