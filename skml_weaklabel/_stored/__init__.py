"""All that is needed only to open what earlier releases stored."""
