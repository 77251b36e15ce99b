from django.dispatch import Signal

# With `model`, a LanguageModel. A receiver puts it to use in the playground, and says so in a sentence.
given_to_playground = Signal()
