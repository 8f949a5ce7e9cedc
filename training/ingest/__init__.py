"""From an analyst's rows to a city.

`readers` turn a file format into sheets, and `sources` say which sheets a section means. `scan`
passes over them once, with `parsing` and `spatial`, and hands the placed rows to `sums`. Each of
`sections` chooses its sums and makes its part of the city from them, sharing out zones.
A spec comes from a city.toml through `config`, or from data frames through `frames`.
"""
