"""How the products differ: by the trained panel's profile, and in consumers' own words."""
