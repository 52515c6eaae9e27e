"""Step 3: what do a person's answers teach, and which cells are worth asking about?"""
