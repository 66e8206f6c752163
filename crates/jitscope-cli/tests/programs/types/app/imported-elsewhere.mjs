const importedElsewhere = (value) => value;
importedElsewhere(1);
