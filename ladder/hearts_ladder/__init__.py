"""A round-robin ladder. Results are the truth, and ratings are derived from them.

Pure:       schedule (who sits with whom), totals (results as sums), ratings (the fit).
Kept:       schema and migrations, database (connections and locks), terms (rules, clock, secret),
            entries (bots and versions), matches (pending and finished), running_totals.
Playing:    entering (checking and snapshotting bots), cycles (the matches still to play),
            job (what a worker does), runner (keeps an executor busy), round_robin (all of these).
Reading:    standings, export.
"""
