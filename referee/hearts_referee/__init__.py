"""Runs the authoritative game and the bots that play it.

matches  spec (what to play), match (play it), stint (four bot processes), workers, local
games    boards, deal, tables (the state of many games), seating (whose turn it is)
bots     program (what a bot's name means), archive, snapshot, build, shell, process, log, sandbox
asking   interview (start and end bots), wire (views as bytes), connection, line (gRPC),
         player (retries and faults), latest_passes, clock
results  outcome, scoresheet, records, tally, explain
records  record_file (find a game), record (read it), rerun (referee it afresh), verify, replay, ask
authors  starter, check, compare, play
"""
