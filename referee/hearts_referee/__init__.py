"""Runs the authoritative game and the bots that play it.

matches  spec (what to play), match (play it), stint (four bot processes), workers
games    boards, deal, tables (the state of many games), seating (whose turn it is)
bots     program (what a bot's name means), snapshot, build, shell, process, log
asking   wire (views as bytes), connection (gRPC), player (retries and faults), clock
results  outcome, scoresheet, records, tally, explain
"""
