"""The functions behind `import eupas` and the command line: build, train, load and ask."""
