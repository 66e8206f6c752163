function typeScriptCommonJs(value: number): number {
  return value;
}
typeScriptCommonJs(1);
