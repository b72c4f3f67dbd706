"""What every stage rests on: settings, errors, files, arrays and compilation."""
