"""The models whose scores are blended. Each can score its training rows as if they were new."""
