"""Code generated from proto/hearts/v1/bot.proto by `make proto`."""
