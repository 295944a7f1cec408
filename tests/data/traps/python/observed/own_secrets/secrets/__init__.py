print("secrets loaded")
