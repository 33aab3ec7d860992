' From a formula's arguments to plain values, and from Python's result to cells.
Option Explicit
Option Private Module

Private Const NOT_OPEN_ENDED As Long = 2147483647
Private Const SHORT_TEXT As Long = 255

Public Function PivotAnswer(ByVal functionName As String, ByRef given As Variant) As Variant
    On Error GoTo Failed
    PivotAnswer = AsCells(PivotCall(functionName, PlainValues(given)))
    Exit Function
Failed:
    If functionName = "$why" Then
        PivotAnswer = Err.Description
    ElseIf Err.Number = PIVOT_UNAVAILABLE Then
        PivotAnswer = CVErr(xlErrName)
    Else
        PivotAnswer = CVErr(xlErrValue)
    End If
End Function

' Python would have to call back into Excel to read a Range, which takes far longer.
Private Function PlainValues(ByRef given As Variant) As Variant
    Dim values() As Variant, i As Long, spareRows As Long, spareColumns As Long
    If UBound(given) < 0 Then
        PlainValues = given
        Exit Function
    End If
    ReDim values(0 To UBound(given))
    spareRows = Spare(given, True)
    spareColumns = Spare(given, False)
    For i = 0 To UBound(given)
        If Not IsObject(given(i)) Then
            values(i) = given(i)
        ElseIf given(i).Areas.Count = 1 Then
            values(i) = Cut(Cut(given(i), True, spareRows), False, spareColumns).Value2
        Else ' Value2 would give the first area and drop the others without a word
            Err.Raise 5, , "The range " & given(i).Address(False, False) & " is in several pieces, but must be one block of cells."
        End If
    Next i
    PlainValues = values
End Function

' How many blank rows (or, if not down, columns) can go from the end of each range that runs to
' the edge of its sheet. All lose the same number, so parallel ranges still align, and those of
' unequal length still differ. One blank stays, for the log's NEXT row.
Private Function Spare(ByRef given As Variant, ByVal down As Boolean) As Long
    Dim i As Long, fewest As Long, kept As Long
    fewest = NOT_OPEN_ENDED
    For i = 0 To UBound(given)
        If IsObject(given(i)) Then
            If IsOpenEnded(given(i), down) Then
                kept = WorksheetFunction.Max(LastUsed(given(i), down) + 1, FormulaSize(), 2)
                fewest = WorksheetFunction.Min(fewest, Extent(given(i), down) - kept)
            End If
        End If
    Next i
    If fewest > 0 And fewest < NOT_OPEN_ENDED Then Spare = fewest
End Function

' An array formula shows #N/A in the cells that its result does not reach.
Private Function FormulaSize() As Long
    If TypeName(Application.Caller) <> "Range" Then Exit Function
    FormulaSize = WorksheetFunction.Max(Extent(Application.Caller, True), Extent(Application.Caller, False))
End Function

' By bisection, since End and Find pass over filtered rows, and UsedRange grows with our own result.
Private Function LastUsed(ByVal block As Range, ByVal down As Boolean) As Long
    Dim low As Long, middle As Long, high As Long
    high = Extent(block, down)
    Do While low < high
        middle = (low + high) \ 2
        If WorksheetFunction.CountA(Part(block, down, middle + 1, high)) = 0 Then
            high = middle
        Else
            low = middle + 1
        End If
    Loop
    LastUsed = low
End Function

Private Function Cut(ByVal block As Range, ByVal down As Boolean, ByVal blanks As Long) As Range
    Set Cut = block
    If blanks = 0 Then Exit Function
    If IsOpenEnded(block, down) Then Set Cut = Part(block, down, 1, Extent(block, down) - blanks)
End Function

Private Function IsOpenEnded(ByVal block As Range, ByVal down As Boolean) As Boolean
    If down Then
        IsOpenEnded = block.Row + block.Rows.Count > block.Worksheet.Rows.Count
    Else
        IsOpenEnded = block.Column + block.Columns.Count > block.Worksheet.Columns.Count
    End If
End Function

Private Function Extent(ByVal block As Range, ByVal down As Boolean) As Long
    If down Then Extent = block.Rows.Count Else Extent = block.Columns.Count
End Function

Private Function Part(ByVal block As Range, ByVal down As Boolean, ByVal first As Long, ByVal last As Long) As Range
    If down Then
        Set Part = block.Worksheet.Range(block.Cells(first, 1), block.Cells(last, block.Columns.Count))
    Else
        Set Part = block.Worksheet.Range(block.Cells(1, first), block.Cells(block.Rows.Count, last))
    End If
End Function

' Python can only name an error. A result of one row arrives with one dimension.
Private Function AsCells(ByVal result As Variant) As Variant
    Dim r As Long, c As Long
    If Not IsArray(result) Then
        If VarType(result) = vbString Then result = ErrorOrText(result)
    ElseIf HasColumns(result) Then
        For c = LBound(result, 2) To UBound(result, 2)
            For r = LBound(result, 1) To UBound(result, 1)
                If VarType(result(r, c)) = vbString Then result(r, c) = ErrorOrText(Fitted(result(r, c)))
            Next r
        Next c
    Else
        For c = LBound(result) To UBound(result)
            If VarType(result(c)) = vbString Then result(c) = ErrorOrText(Fitted(result(c)))
        Next c
    End If
    AsCells = result
End Function

Private Function HasColumns(ByRef result As Variant) As Boolean
    On Error GoTo OneDimension
    HasColumns = UBound(result, 2) >= 0
OneDimension:
End Function

' In some versions of Excel, one long text in an array turns the whole result into #VALUE!.
Private Function Fitted(ByVal words As String) As String
    Fitted = words
    If Len(words) > SHORT_TEXT Then Fitted = Left(words, SHORT_TEXT - 3) & "..."
End Function

Private Function ErrorOrText(ByVal words As String) As Variant
    ErrorOrText = words
    If Left(words, 1) <> "#" Then Exit Function
    Select Case words
$error_cases
    End Select
End Function
