"""The saved format: one converter for each type, the checks on loading, and the migrations."""
