version: v2
lint:
  use:
    - STANDARD
  ignore_only:
    # The stream carries the very messages that the single call does.
    RPC_REQUEST_RESPONSE_UNIQUE:
      - hearts/v1/bot.proto
