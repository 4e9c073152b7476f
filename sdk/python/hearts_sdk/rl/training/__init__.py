"""The self-play that trained `champion`. Run it with `python -m hearts_sdk.rl.training FOLDER`.

run        a run's state and schedule
lineups    the opponents and rules that the learner meets
self_play  plays a hand at every table, and rewards it
critic     what the critic sees
learning   the loss and its gradients, in PyTorch
soap       the optimiser
"""
