const importedByRequired = (value) => value;
importedByRequired(1);
