"""A ladder that strangers enter.

The site calls accounts and submissions, and reads settings and notices. The runner does the rest.
"""
