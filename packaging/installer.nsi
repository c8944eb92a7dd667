; The Windows installer. It installs for one user, so it needs no administrator.
; `scripts/build_app.py` defines VERSION, APP (the frozen folder), ICON and OUT, and sets the compressor.

!include "FileFunc.nsh"
!include "LogicLib.nsh"
!include "MUI2.nsh"

!define WINDOW "$INSTDIR\beastwright-window.exe"
!define UNINSTALL_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\Beastwright"
; Windows has this folder on every user's PATH, so the PATH itself is never edited.
!define COMMANDS "$LOCALAPPDATA\Microsoft\WindowsApps"

Name "Beastwright"
OutFile "${OUT}"
RequestExecutionLevel user
ManifestDPIAware true
BrandingText "Beastwright ${VERSION}"

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_FINISHPAGE_RUN "${WINDOW}"
!define MUI_UNCONFIRMPAGE_TEXT_TOP "Beastwright will be removed. Your pools, creatures and settings will be kept."
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE "English"

!macro EachFileType ACTION
  !insertmacro ${ACTION} "pool"
  !insertmacro ${ACTION} "creature"
  !insertmacro ${ACTION} "ranges"
  !insertmacro ${ACTION} "stage"
  System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)" ; SHCNE_ASSOCCHANGED
!macroend

; The type that an ending had before is kept for the uninstaller. An upgrade finds our own type, and keeps the record.
!macro Associate ENDING
  ReadRegStr $0 HKCU "Software\Classes\.${ENDING}" ""
  ${If} $0 != "Beastwright.${ENDING}"
    WriteRegStr HKCU "Software\Classes\Beastwright.${ENDING}" "Replaced" $0
  ${EndIf}
  WriteRegStr HKCU "Software\Classes\.${ENDING}" "" "Beastwright.${ENDING}"
  WriteRegStr HKCU "Software\Classes\Beastwright.${ENDING}" "" "Beastwright ${ENDING}"
  WriteRegStr HKCU "Software\Classes\Beastwright.${ENDING}\DefaultIcon" "" "${WINDOW},0"
  WriteRegStr HKCU "Software\Classes\Beastwright.${ENDING}\shell\open\command" "" '"${WINDOW}" "%1"'
!macroend

!macro Dissociate ENDING
  ReadRegStr $0 HKCU "Software\Classes\.${ENDING}" ""
  ${If} $0 == "Beastwright.${ENDING}"
    ReadRegStr $0 HKCU "Software\Classes\Beastwright.${ENDING}" "Replaced"
    ${If} $0 != ""
      WriteRegStr HKCU "Software\Classes\.${ENDING}" "" $0
    ${Else}
      DeleteRegValue HKCU "Software\Classes\.${ENDING}" ""
      DeleteRegKey /ifempty HKCU "Software\Classes\.${ENDING}"
    ${EndIf}
  ${EndIf}
  DeleteRegKey HKCU "Software\Classes\Beastwright.${ENDING}"
!macroend

; A program that is running cannot be opened for writing.
!macro WaitUntilClosed PROGRAM
  ${DoWhile} ${FileExists} "${PROGRAM}"
    ClearErrors
    FileOpen $0 "${PROGRAM}" a
    ${IfNot} ${Errors}
      FileClose $0
      ${Break}
    ${EndIf}
    ${If} ${Cmd} `MessageBox MB_RETRYCANCEL "Beastwright is running. Close it, and then choose Retry." /SD IDCANCEL IDCANCEL`
      Abort
    ${EndIf}
  ${Loop}
!macroend

!macro RemoveProgram
  !insertmacro WaitUntilClosed "${WINDOW}"
  !insertmacro WaitUntilClosed "$INSTDIR\beastwright.exe"
  RMDir /r "$INSTDIR\_internal"
  Delete "${WINDOW}"
  Delete "$INSTDIR\beastwright.exe"
  Delete "$INSTDIR\third-party-licences.txt"
!macroend

Function .onInit
  StrCpy $INSTDIR "$LOCALAPPDATA\Programs\Beastwright"
FunctionEnd

Function un.onInit
  StrCpy $INSTDIR "$LOCALAPPDATA\Programs\Beastwright"
FunctionEnd

Section
  !insertmacro RemoveProgram
  SetOutPath "$INSTDIR"
  File /r "${APP}\*"
  WriteUninstaller "$INSTDIR\uninstall.exe"

  CreateDirectory "${COMMANDS}"
  FileOpen $0 "${COMMANDS}\beastwright.cmd" w
  FileWrite $0 '@"%LOCALAPPDATA%\Programs\Beastwright\beastwright.exe" %*$\r$\n'
  FileClose $0
  SetOutPath "$PROFILE" ; the folder that the shortcut starts in
  CreateShortcut "$SMPROGRAMS\Beastwright.lnk" "${WINDOW}"
  !insertmacro EachFileType Associate

  ${GetSize} "$INSTDIR" "/S=0K" $0 $1 $2
  WriteRegStr HKCU "${UNINSTALL_KEY}" "DisplayName" "Beastwright"
  WriteRegStr HKCU "${UNINSTALL_KEY}" "DisplayVersion" "${VERSION}"
  WriteRegStr HKCU "${UNINSTALL_KEY}" "DisplayIcon" "${WINDOW},0"
  WriteRegStr HKCU "${UNINSTALL_KEY}" "InstallLocation" "$INSTDIR"
  WriteRegStr HKCU "${UNINSTALL_KEY}" "UninstallString" '"$INSTDIR\uninstall.exe"'
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" "EstimatedSize" $0
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" "NoModify" 1
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" "NoRepair" 1
SectionEnd

Section "Uninstall"
  !insertmacro RemoveProgram
  Delete "$INSTDIR\uninstall.exe"
  RMDir "$INSTDIR"
  Delete "${COMMANDS}\beastwright.cmd"
  Delete "$SMPROGRAMS\Beastwright.lnk"
  !insertmacro EachFileType Dissociate
  DeleteRegKey HKCU "${UNINSTALL_KEY}"
SectionEnd
