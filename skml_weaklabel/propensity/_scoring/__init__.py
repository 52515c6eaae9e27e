"""Step 1: how likely is each cell to be recorded, judged without its own label?"""
