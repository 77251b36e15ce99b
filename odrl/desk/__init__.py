"""ODRL scenarios at the desk: the domain, Bambon as a partner, and the upload page."""
