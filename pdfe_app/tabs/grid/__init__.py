"""The Grid & strips tab."""
