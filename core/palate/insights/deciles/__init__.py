"""Where does each level of a factor, or band of a descriptor, stand in a group's order?"""
