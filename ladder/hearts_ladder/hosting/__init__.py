"""A ladder that strangers enter.

shared    settings, accounts, submissions, upload_report, refusals, match_logs,
          notices (status and standings)
the host  moderation (disable, void, close), state_of_play, field (the house, and choices)
serving   serving (both halves), site_process, site_database, privileges
runner    continuous (its loop), sandbox_watch, intake and admission (upload to version),
          roster (who is fit to play), matchmaking (who plays next), bookings (starts matches),
          right_of_way, final, publisher, housekeeping (caps and disk space)

The site writes down what entrants ask for, and the runner makes it so.
"""
