' One Python process, started on first use and again if it dies. Its command line is fixed at
' installation, so no workbook, folder or settings file can choose the code that runs.
Option Explicit
Option Private Module

Private Declare PtrSafe Function LoadLibraryW Lib "kernel32" (ByVal path As LongPtr) As LongPtr
#If Win64 Then
Private Declare PtrSafe Function XLPyDLLActivateAuto Lib "$dll64" (ByRef result As Variant, ByVal commandLine As String, ByVal mode As Long) As Long
#Else
Private Declare PtrSafe Function XLPyDLLActivateAuto Lib "$dll32" (ByRef result As Variant, ByVal commandLine As String, ByVal mode As Long) As Long
#End If

Public Const PIVOT_UNAVAILABLE As Long = 1001
Private Const PYTHON_EXCEPTION As Long = -2147467259
Private Const START_SERVER As Long = 1
Private Const STOP_SERVER As Long = -1
' A failed start can take a minute, which a sheet of formulas must not pay once for each cell.
Private Const SECONDS_BETWEEN_STARTS As Integer = 30

Private server As Object
Private failure As String
Private nextStart As Date

Public Function PivotCall(ByVal functionName As String, ByRef values As Variant) As Variant
    If server Is Nothing Then StartServer
    On Error GoTo Lost
    PivotCall = Request(server, functionName, values)
    Exit Function
Lost:
    If Err.Number = PYTHON_EXCEPTION Then Err.Raise Err.Number, , FirstLine(Err.Description)
    StartServer
    PivotCall = Request(server, functionName, values)
End Function

Private Function Request(ByVal python As Object, ByVal functionName As String, ByRef values As Variant) As Variant
    ' Brackets pass by value: COM would copy a reference's contents back as well.
    Request = python.CallUDF("$udfs", (functionName), (values))
End Function

Private Sub StartServer()
    Dim dll As String, started As Variant, found As String
    Set server = Nothing
    If Now < nextStart Then Err.Raise PIVOT_UNAVAILABLE, , failure
    On Error GoTo Failed
    #If Win64 Then
        dll = Built_dll64()
    #Else
        dll = Built_dll32()
    #End If
    ' Once the DLL is loaded by its full path, the Declare finds it by name.
    If LoadLibraryW(StrPtr(dll)) = 0 Then Err.Raise PIVOT_UNAVAILABLE, , "Cannot load " & dll & "."
    XLPyDLLActivateAuto started, Built_command(), STOP_SERVER
    If XLPyDLLActivateAuto(started, Built_command(), START_SERVER) <> 0 Then Err.Raise PIVOT_UNAVAILABLE, , OneLine(CStr(started))
    ' Arguments go by position, so another version's functions might misread them.
    found = Request(started, "PIVOT_VERSION", Array())
    If found <> Built_version() Then Err.Raise PIVOT_UNAVAILABLE, , "The add-in is version " & Built_version() & ", but Python has " & found & "."
    Set server = started
    Exit Sub
Failed:
    failure = "The add-in could not start. " & FirstLine(Err.Description) & " For the fix, choose Check my installation in the Start menu, or run: pivot-predict doctor excel"
    nextStart = DateAdd("s", SECONDS_BETWEEN_STARTS, Now)
    Err.Raise PIVOT_UNAVAILABLE, , failure
End Sub

' The DLL gives the cause, such as "Access is denied", on its second line.
Private Function OneLine(ByVal message As String) As String
    OneLine = Trim(Replace(Replace(message, vbCr, ""), vbLf, " "))
End Function

' The rest of an exception is Python's traceback.
Private Function FirstLine(ByVal message As String) As String
    FirstLine = Left(message, InStr(message & vbLf, vbLf) - 1)
End Function
$built
