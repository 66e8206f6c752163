// Runs the rest of its command line in a console of its own, and presses Ctrl-C there once the file
// `ready` exists. It writes the status to `status`, since Linux sees only eight bits.
#include <stdio.h>
#include <windows.h>

int main(void) {
  wchar_t *command = wcsstr(GetCommandLineW(), L" -- ") + 4;
  STARTUPINFOW startup = {.cb = sizeof startup};
  PROCESS_INFORMATION child;
  if (!CreateProcessW(NULL, command, NULL, NULL, FALSE, CREATE_NO_WINDOW, NULL, NULL, &startup,
                      &child))
    return 2;
  while (GetFileAttributesA("ready") == INVALID_FILE_ATTRIBUTES) {
    if (WaitForSingleObject(child.hProcess, 50) == WAIT_OBJECT_0) return 3;
  }
  FreeConsole();
  SetConsoleCtrlHandler(NULL, TRUE);
  if (!AttachConsole(child.dwProcessId) || !GenerateConsoleCtrlEvent(CTRL_C_EVENT, 0)) return 4;
  DWORD status;
  WaitForSingleObject(child.hProcess, INFINITE);
  GetExitCodeProcess(child.hProcess, &status);
  FILE *file = fopen("status", "w");
  return fprintf(file, "%lu", status) < 0 || fclose(file);
}
