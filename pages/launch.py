from ui import guard

guard.analysis()
