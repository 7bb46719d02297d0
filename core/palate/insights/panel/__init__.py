"""Can the experts and consumers be trusted?"""
