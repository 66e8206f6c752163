import './imported-by-required.mjs';

export const requiredModule = (value) => value;
requiredModule(1);
