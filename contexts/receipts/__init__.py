"""The record of what each agent was handed."""
