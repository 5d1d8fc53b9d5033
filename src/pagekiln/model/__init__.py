"""The values that pass between the stages. Import from the modules: the worker must not load pydantic."""
