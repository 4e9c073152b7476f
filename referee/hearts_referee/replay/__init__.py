"""Shows recorded games.

story     what happened, with every rule already applied
terminal  a story as text
page      a board's stories as one HTML file; `viewer/` holds its markup, style and script
"""
