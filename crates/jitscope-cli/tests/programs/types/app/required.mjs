export const requiredModule = (value) => value;
requiredModule(1);
