"""Plays a ladder's matches on other machines, through Dask distributed.

link         addresses, the certificate, and Dask's settings
certificate  makes the certificate
services     runs a scheduler or a worker
pool         the coordinator's end: which workers are fit, and which is free
errand       a task on its way to a worker, and the worker's end
"""
