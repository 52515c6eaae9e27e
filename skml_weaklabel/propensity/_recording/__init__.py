"""Step 2: how did labels go missing, and what share of the true ones was recorded?"""
