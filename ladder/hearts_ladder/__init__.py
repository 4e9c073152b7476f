"""A round-robin ladder. Results are the truth, and ratings are derived from them.

pure     schedule (who sits with whom), totals (results as sums), ratings, match (plain values)
kept     schema, migrations, database (transactions and locks), terms (rules, clock, secret),
         entries (bots and versions), match_log (pending and finished), running_totals
playing  entering (snapshots and names), cycles (the matches still to play), job (a worker's part),
         runner (keeps an executor busy), round_robin (a run from start to end)
classes  course_export (who handed in what), classroom (check and enter them), reasons
scale    executors, cluster (Dask), copying
reading  standings, spreadsheet, export
hosted   hosting (accounts, submissions and a runner that never ends), web (the site)
entrant  remote (a hosted ladder's API), submitting, addresses
"""
