"""What is felt when, and how do products differ over time?"""
