"""Compare ways of building a diagnoser on held-out real data.

`candidates` says what competes and `splits` on what. `cells` trains and asks, `running` spreads
and keeps that work, `ranking` scores the answers, and `conclusion` words the outcome.
"""
