"""Step 4: how likely is each label of a new row to be relevant, and where is the cut?"""
