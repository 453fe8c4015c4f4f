"""Random sentences, of words that are spelt in letters."""


def sentences(rng, count, words=12, vocabulary=5000):
    return [" ".join(spelt(rng.randrange(vocabulary)) for _ in range(words)) for _ in range(count)]


def spelt(number):
    return "".join(chr(97 + int(digit)) for digit in str(number))
