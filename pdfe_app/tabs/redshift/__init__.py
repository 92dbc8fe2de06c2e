"""The Redshift tab."""
