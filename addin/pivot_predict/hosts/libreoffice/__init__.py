"""The LibreOffice Calc extension: its builder, its bridge to the engine, and its installation."""
